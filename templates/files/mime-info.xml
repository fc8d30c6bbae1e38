<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
{%- for type in types %}
  <mime-type type="{{ type.mime_type }}">
    <comment>{{ type.description }}</comment>
    <glob pattern="*.{{ type.extension }}"/>
  </mime-type>
{%- endfor %}
</mime-info>
