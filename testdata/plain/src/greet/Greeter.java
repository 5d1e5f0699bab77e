package greet;

/** One way to say hello. */
public interface Greeter {
    /** Returns the greeting for a guest. */
    String greet(String name);
}
