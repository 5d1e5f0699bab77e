package jatlas.maven;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What is known of plugins, by the short name of their artifact, or by that and a goal.
 * These lists only spare work. A plugin that is in none of them runs, with all that it may need.
 */
final class Plugins {
    private static final Set<String> LEFT_OUT = names(
            // Checks and reports.
            "enforcer checkstyle pmd spotbugs findbugs animal-sniffer forbiddenapis modernizer japicmp revapi clirr jdeps",
            "duplicate-finder dependency-check ossindex apache-rat rat license ianal artifact jacoco cobertura clover pitest",
            "coveralls sonar cyclonedx spdx versions tidy pom-enforcer arch-unit xml:validate xml:check-format site pdf jxr javadoc",
            "dokka asciidoctor project-info-reports remote-resources dependency:analyze dependency:analyze-only dependency:tree",
            "dependency:analyze-duplicate dependency:analyze-dep-mgt dependency:list dependency:go-offline dependency:sources karaf:verify",
            // Formatters, and what reads or alters the git repository.
            "spotless spring-javaformat formatter fmt googleformatter impsort sortpom prettier rewrite whitespace editorconfig",
            "ktlint detekt scalafmt mvn-scalafmt scalastyle git-code-format git-build-hook githook git-commit-id buildnumber",
            // Tests, and the servers that they need.
            "surefire failsafe invoker scalatest gatling jmeter jetty tomcat7 cargo autobahntestsuite h2spec netty-incubator-h3spec alta",
            // Images and publishing.
            "spring-boot docker dockerfile jib kubernetes openshift helm jlink jpackage quarkus:build install deploy gpg release",
            "nexus-staging central-publishing scm scm-publish source flatten bom-helper clean");

    /** Front ends, and native code. */
    private static final Set<String> OTHER_TOOLS = names(
            "frontend libsass sass lesscss wro4j yuicompressor minify gwt:compile vaadin hawtjni native native-image cmake nar");

    private static final Set<String> PACKAGING = names(
            "jar war ear ejb shade assembly moditect bnd bundle plugin:descriptor plugin:addPluginArtifactMetadata sisu",
            "plexus-component-metadata jandex proguard");

    private static final Set<String> READS_NO_CLASSES = names(
            "antlr3 antlr4 javacc ph-javacc jflex protobuf protoc-jar openapi-generator swagger-codegen avro templating build-helper",
            "properties resources dependency toolchains os directory replacer checksum plugin:helpmojo gmavenplus:addSources",
            "gmavenplus:addTestSources gmavenplus:removeStubs gmavenplus:removeTestStubs scala:add-source");

    private static final List<String> PHASES = Arrays.asList(("validate initialize generate-sources process-sources generate-resources "
            + "process-resources compile process-classes generate-test-sources process-test-sources generate-test-resources "
            + "process-test-resources test-compile process-test-classes test prepare-package package pre-integration-test "
            + "integration-test post-integration-test verify install deploy").split(" "));

    private Plugins() {}

    private static Set<String> names(String... lines) {
        return new HashSet<>(Arrays.asList(String.join(" ", lines).split(" ")));
    }

    /** Returns "jar" for maven-jar-plugin, and "exec" for exec-maven-plugin. */
    static String shortName(String artifactId) {
        return artifactId.replaceAll("^maven-|(-maven)?-plugin(_[\\d.]+)?$", "");
    }

    private static boolean in(Set<String> list, String name, String goal) {
        return list.contains(name) || list.contains(name + ":" + goal);
    }

    static boolean isLeftOut(String name, String goal) {
        return in(LEFT_OUT, name, goal) || in(OTHER_TOOLS, name, goal);
    }

    static boolean runsOtherTool(String name) {
        return OTHER_TOOLS.contains(name);
    }

    /** Reports whether a goal only turns classes into an artifact. */
    static boolean isPackaging(String name, String goal) {
        return in(PACKAGING, name, goal);
    }

    static boolean readsNoClasses(String name, String goal) {
        return in(READS_NO_CLASSES, name, goal);
    }

    /** Reports whether a goal reads classes only as a compiler does. */
    static boolean readsOnlyDeclarations(String name, String goal) {
        return name.matches("gmaven(plus)?") && goal.matches("generate(Test)?Stubs");
    }

    /** Returns the language that a goal compiles, or null. */
    static String language(String name, String goal) {
        if (!goal.matches("compile|testCompile|test-compile|compileTests")) {
            return null;
        }
        switch (name) {
            case "compiler":
                return "java";
            case "gmavenplus":
            case "gmaven":
                return "groovy";
            case "kotlin":
            case "scala":
                return name;
            default:
                return null;
        }
    }

    /** Returns the position of a phase in the default lifecycle, or -1. */
    static int position(String phase) {
        return phase == null ? -1 : PHASES.indexOf(phase.replaceAll("^(before|after):|\\[.*", ""));
    }
}
