package jatlas.maven;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes a module-info.class with only the module's name and what it requires. That is all that the compiler plugin
 * reads to split a module path from a classpath, so a module need not compile for its dependents to be recorded.
 */
final class ModuleInfo {
    private static final Pattern NAME = Pattern.compile("\\bmodule\\s+([^\\s{]+)\\s*\\{");
    private static final Pattern REQUIRES = Pattern.compile("\\brequires\\s+((?:(?:transitive|static)\\s+)*)([^\\s;]+)\\s*;");

    private ModuleInfo() {}

    static void write(Path source, Path output) throws IOException {
        String text = new String(Files.readAllBytes(source), StandardCharsets.UTF_8).replaceAll("(?s)/\\*.*?\\*/|//[^\\r\\n]*", " ");
        Matcher name = NAME.matcher(text);
        if (!name.find()) {
            return;
        }
        Map<String, Integer> modules = new LinkedHashMap<>(); // itself, then what it requires, with their flags
        modules.put(name.group(1), 0);
        modules.put("java.base", 0x8000);
        for (Matcher requires = REQUIRES.matcher(text); requires.find();) {
            String modifiers = requires.group(1);
            modules.putIfAbsent(requires.group(2), (modifiers.contains("transitive") ? 0x20 : 0) | (modifiers.contains("static") ? 0x40 : 0));
        }
        Files.createDirectories(output);
        try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(output.resolve("module-info.class")))) {
            out.writeInt(0xCAFEBABE);
            shorts(out, 0, 53, 4 + 2 * modules.size());
            // The constant pool: the class at 2, the attribute's name at 3, and the modules at 5, 7 and so on.
            named(out, 7, "module-info", 1);
            out.writeByte(1);
            out.writeUTF("Module");
            int index = 4;
            for (String module : modules.keySet()) {
                named(out, 19, module, index);
                index += 2;
            }
            shorts(out, 0x8000, 2, 0, 0, 0, 0, 1, 3);
            int required = modules.size() - 1;
            out.writeInt(16 + 6 * required);
            index = 5;
            for (int flags : modules.values()) {
                shorts(out, index, flags, 0);
                if (index == 5) {
                    shorts(out, required);
                }
                index += 2;
            }
            shorts(out, 0, 0, 0, 0);
        }
    }

    /** Writes a name at an index of the pool, and after it a constant with that name. */
    private static void named(DataOutputStream out, int tag, String name, int index) throws IOException {
        out.writeByte(1);
        out.writeUTF(name);
        out.writeByte(tag);
        out.writeShort(index);
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }
}
