package jatlas.maven;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Reads and writes the jars of modules. Those that it writes have no times, so equal content gives equal bytes. */
final class Archives {
    private static final long NO_TIME = 946684800000L;

    private Archives() {}

    /**
     * Returns the event that says what a module's jar stands for: the outputs that went into it, and a jar of what packaging added,
     * such as relocated classes. If those are the project's own, their sources become inputs of the reader.
     */
    static Map<String, Object> describe(Module writer, String classifier, Path jar, Module reader) {
        List<Path> contents = new ArrayList<>(Collections.singleton(writer.output(classifier.equals("tests"))));
        List<Path> outputs = new ArrayList<>(contents);
        writer.dependencies.files().stream().map(Reactor::writerOf).filter(m -> m != null).forEach(m -> outputs.add(m.output(false)));
        Path added = writer.own("added-" + jar.getFileName());
        boolean adds = false;
        boolean isModule = false;
        try {
            Files.createDirectories(added.getParent());
            try (ZipFile in = new ZipFile(jar.toFile()); ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(added))) {
                for (ZipEntry entry : Collections.list(in.entries())) {
                    String name = entry.getName();
                    Path origin = outputs.stream().filter(output -> Files.exists(output.resolve(name))).findFirst().orElse(null);
                    if (name.endsWith("module-info.class")) {
                        isModule |= !Files.exists(outputs.get(0).resolve(name)) || writer.compilations.stream()
                                .noneMatch(c -> !c.test && c.sources.stream().anyMatch(source -> source.endsWith("module-info.java")));
                    } else if (name.endsWith(".class") && origin == null) {
                        adds = true;
                        try (InputStream content = in.getInputStream(entry)) {
                            put(out, name, content);
                        }
                    } else if (name.endsWith(".class") && !contents.contains(origin)) {
                        contents.add(origin);
                    }
                }
                // A class that is not in the jar under its name may be there under another. One that did not compile is not.
                for (Path output : outputs) {
                    boolean renamed = adds && Mirror.files(output, ".class").stream().map(file -> nameIn(output, file))
                            .anyMatch(name -> in.getEntry(name) == null && !name.endsWith("module-info.class"));
                    if (renamed || Reactor.writerOf(output).compilations.stream().anyMatch(c -> c.error != null && !c.test)) {
                        reader.inputs.addAll(Reactor.originsOf(Collections.singleton(output), true));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, Object> event = Events.object("path", jar, "contents", contents);
        // Only the jar has a descriptor that no compiler wrote.
        if (isModule) {
            List<Path> asModule = new ArrayList<>(contents);
            asModule.add(jar);
            event.put("asModule", asModule);
        }
        if (adds) {
            contents.add(added);
        }
        return event;
    }

    /** Returns a jar of a module's really compiled output, for a compiler to load processors from. */
    static Path of(Module module, Path output) {
        Path jar = module.own(module.project.getArtifactId() + "-" + output.getFileName() + ".jar");
        if (Files.exists(jar)) {
            return jar;
        }
        try {
            Files.createDirectories(jar.getParent());
            try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
                for (Path file : Mirror.files(output, "")) {
                    try (InputStream content = Files.newInputStream(file)) {
                        put(out, nameIn(output, file), content);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return jar;
    }

    private static String nameIn(Path dir, Path file) {
        return dir.relativize(file).toString().replace('\\', '/');
    }

    private static void put(ZipOutputStream out, String name, InputStream content) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTime(NO_TIME);
        out.putNextEntry(entry);
        byte[] buffer = new byte[8192];
        for (int n = content.read(buffer); n >= 0; n = content.read(buffer)) {
            out.write(buffer, 0, n);
        }
    }
}
