import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.cycle_detection.Cycle;
import com.tngtech.archunit.library.cycle_detection.Edge;
import com.tngtech.archunit.library.dependencies.Slice;
import java.util.Collection;
import java.util.TreeSet;
import java.util.jar.JarFile;

/** Prints what ArchUnit finds in a jar. Arguments: the jar, a slice pattern, then pairs of from and forbid. */
public class Oracle {
    public static void main(String[] args) throws Exception {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        ArchConfiguration.get().setProperty("cycles.maxNumberToDetect", "1000000");
        ArchConfiguration.get().setProperty("cycles.maxNumberOfDependenciesPerEdge", "1");
        JavaClasses classes = new ClassFileImporter().importJar(new JarFile(args[0]));
        TreeSet<String> lines = new TreeSet<>();
        for (int i = 2; i < args.length; i += 2) {
            String rule = "rule" + (i / 2 - 1);
            noClasses().that().resideInAPackage(args[i]).should().dependOnClassesThat().resideInAPackage(args[i + 1])
                .evaluate(classes).handleViolations((Collection<Dependency> found, String message) -> {
                    for (Dependency d : found) {
                        lines.add(rule + "\t" + d.getTargetClass().getBaseComponentType().getName() + "\t" + d.getDescription());
                    }
                });
        }
        slices().matching(args[1]).namingSlices("$1").should().beFreeOfCycles()
            .evaluate(classes).handleViolations((Collection<Cycle<Edge<Slice>>> found, String message) -> {
                for (Cycle<Edge<Slice>> cycle : found) {
                    for (Edge<Slice> edge : cycle.getEdges()) {
                        lines.add("cycles\t" + edge.getTarget().getNamePart(1) + "\t" + edge.getOrigin().getNamePart(1));
                    }
                }
            });
        classes.forEach(c -> c.getMembers().forEach(m -> {
            if (m.getModifiers().contains(JavaModifier.SYNTHETIC)) {
                lines.add("synthetic\t-\t" + m.getDescription() + " is synthetic");
            }
        }));
        lines.forEach(System.out::println);
    }
}
