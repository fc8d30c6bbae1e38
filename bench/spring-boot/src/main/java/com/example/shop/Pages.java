package com.example.shop;

import java.util.List;
import org.springframework.boot.info.BuildProperties;
import org.springframework.boot.system.ApplicationHome;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Pages {
    record Item(String name, int cents) {}

    record About(String version, String built, String jar, String folder) {}

    private final BuildProperties build;

    Pages(BuildProperties build) {
        this.build = build;
    }

    @GetMapping("/")
    List<Item> items() {
        return List.of(new Item("tea", 350), new Item("cake", 420));
    }

    /** Tells what the app knows of its own jar. */
    @GetMapping("/about")
    About about() {
        ApplicationHome home = new ApplicationHome();
        String version = Shop.class.getPackage().getImplementationVersion();
        return new About(version, build.getArtifact(), home.getSource().getName(), home.getDir().getName());
    }
}
