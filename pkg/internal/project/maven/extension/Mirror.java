package jatlas.maven;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.model.Build;
import org.apache.maven.model.Resource;
import org.apache.maven.project.MavenProject;

/** The copy of the checkout that the build runs in. A file's place in it is its absolute path below BASE. */
final class Mirror {
    static final Path BASE = Paths.get(System.getProperty("jatlas.mirror"));
    static final Path CHECKOUT = Paths.get(System.getProperty("jatlas.checkout"));

    /** The checkout, and the build folders that were moved. What names one of them is pointed at the mirror. */
    private static final Set<Path> MOVED = new LinkedHashSet<>(Collections.singleton(CHECKOUT));

    private Mirror() {}

    static boolean holds(Path path) {
        return path.startsWith(BASE);
    }

    /** Returns the path that a text names, or null if it cannot be one. */
    static Path path(MavenProject project, String text) {
        try {
            return project.getBasedir().toPath().resolve(text.trim()).normalize();
        } catch (InvalidPathException e) {
            return null;
        }
    }

    /** Returns the place in the mirror of an output. */
    static Path confine(Path path) {
        return holds(path) ? path : BASE.resolve(path.getRoot().relativize(path));
    }

    /** Points the paths in a text that lead to the checkout, or to a moved output, at the mirror. */
    static String redirect(String text) {
        for (Path moved : MOVED) {
            String name = moved.toString();
            if (text.contains(name)) {
                // The cache may itself lie in the checkout.
                String own = "(?!" + Pattern.quote(BASE.toString()) + ")";
                text = text.replaceAll("(?<![\\w.-])" + own + Pattern.quote(name) + "(?![\\w.-])", Matcher.quoteReplacement(confine(moved).toString()));
            }
        }
        return text;
    }

    /** Moves a project's outputs into the mirror, and has it read its sources there. */
    static void adopt(MavenProject project) {
        Build build = project.getBuild();
        build.setDirectory(move(project, build.getDirectory()));
        build.setOutputDirectory(move(project, build.getOutputDirectory()));
        build.setTestOutputDirectory(move(project, build.getTestOutputDirectory()));
        if (build.getSourceDirectory() != null && build.getTestSourceDirectory() != null) {
            build.setSourceDirectory(redirect(build.getSourceDirectory()));
            build.setTestSourceDirectory(redirect(build.getTestSourceDirectory()));
        }
        for (String root : new ArrayList<>(project.getCompileSourceRoots())) {
            project.addCompileSourceRoot(redirect(root));
        }
        for (String root : new ArrayList<>(project.getTestCompileSourceRoots())) {
            project.addTestCompileSourceRoot(redirect(root));
        }
        for (Resource resource : build.getResources()) {
            resource.setDirectory(resource.getDirectory() == null ? null : redirect(resource.getDirectory()));
        }
    }

    private static String move(MavenProject project, String output) {
        Path path = path(project, output);
        if (!holds(path) && path.getNameCount() > 1) {
            MOVED.add(path);
        }
        return confine(path).toString();
    }

    /** Lists the files below some folders whose names end in a suffix. */
    static List<Path> files(Collection<Path> dirs, String suffix) {
        List<Path> files = new ArrayList<>();
        for (Path dir : dirs) {
            if (Files.isDirectory(dir)) {
                try (Stream<Path> all = Files.walk(dir)) {
                    all.filter(file -> file.toString().endsWith(suffix) && Files.isRegularFile(file)).sorted().forEach(files::add);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return files;
    }

    static List<Path> files(Path dir, String suffix) {
        return files(Collections.singleton(dir), suffix);
    }

    static String join(Collection<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }
}
