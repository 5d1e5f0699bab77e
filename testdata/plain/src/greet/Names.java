package greet;

final class Names {
    private Names() {}

    /** Trims a name and gives it a capital letter. */
    static String tidy(String name) {
        String trimmed = name.trim();
        return trimmed.isEmpty() ? "Stranger" : Character.toUpperCase(trimmed.charAt(0)) + trimmed.substring(1);
    }
}
