package greet;

public class FriendlyGreeter implements Greeter {
    @Override
    public String greet(String name) {
        return "Hello, " + Names.tidy(name) + ".";
    }
}
