package jatlas.maven;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.eclipse.aether.transfer.ArtifactTransferException;
import org.eclipse.aether.transfer.MetadataTransferException;

/** Writes the events of the Go package record, one JSON object to a line. */
final class Events {
    private static final Pattern NETWORK = Pattern.compile(
            "(?i)timed out|connection (refused|reset)|unknown ?host|unreachable|no route|name resolution|not known|status( code)?: (5\\d\\d|429)");

    private Events() {}

    /** Returns an object with these names and values, given in turn. */
    static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return object;
    }

    static synchronized void emit(String kind, Object value) {
        StringBuilder line = new StringBuilder();
        append(line, object(kind, value));
        try {
            Files.write(Paths.get(System.getProperty("jatlas.events")), (line + "\n").getBytes(StandardCharsets.UTF_8),
                    StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a gap that a failure left. The caller adds where. */
    static Map<String, Object> gap(String code, String subject, Throwable failure) {
        String cause = null;
        boolean download = false;
        boolean network = false;
        for (Throwable t = failure; t != null; t = t.getCause()) {
            // The innermost message is the plainest, but only that of a transfer names the repository.
            if (!download && t.getMessage() != null) {
                cause = t instanceof LinkageError || t instanceof ClassNotFoundException ? t.toString() : t.getMessage();
            }
            download |= t instanceof ArtifactTransferException || t instanceof MetadataTransferException;
            network |= NETWORK.matcher(t.toString()).find();
        }
        cause = cause == null ? failure.toString() : cause.replaceFirst("^\\S+ was (not found in \\S+) during a previous attempt.*", "$1");
        return object("code", code, "subject", subject, "cause", cause,
                "download", download, "transient", download && network);
    }

    private static void append(StringBuilder out, Object value) {
        String separator = "";
        if (value == null || value instanceof Boolean || value instanceof Number) {
            out.append(value);
        } else if (value instanceof Map) {
            out.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                append(out.append(separator), entry.getKey());
                append(out.append(':'), entry.getValue());
                separator = ",";
            }
            out.append('}');
        } else if (value instanceof java.util.Collection) {
            out.append('[');
            for (Object element : (java.util.Collection<?>) value) {
                append(out.append(separator), element);
                separator = ",";
            }
            out.append(']');
        } else {
            out.append('"');
            for (char c : value.toString().toCharArray()) {
                if (c < ' ' || c == '"' || c == '\\') {
                    out.append(String.format("\\u%04x", (int) c));
                } else {
                    out.append(c);
                }
            }
            out.append('"');
        }
    }
}
