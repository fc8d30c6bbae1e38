<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
{%- for type in types %}
  <mime-type type="{{ type.mime_type }}">
  {%- if type.description %}
    <comment>{{ type.description }}</comment>
  {%- endif %}
  {%- if type.parent %}
    <sub-class-of type="{{ type.parent }}"/>
  {%- endif %}
  {%- if type.extension %}
    <glob pattern="*.{{ type.extension }}" weight="{{ type.weight }}"/>
  {%- endif %}
  </mime-type>
{%- endfor %}
</mime-info>
