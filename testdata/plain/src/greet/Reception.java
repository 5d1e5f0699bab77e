package greet;

import java.util.List;

/** Lets every greeter welcome a guest. */
public class Reception {
    private final List<Greeter> greeters;

    public Reception(List<Greeter> greeters) {
        this.greeters = greeters;
    }

    public void welcome(String name) {
        for (Greeter greeter : greeters) {
            System.out.println(greeter.greet(name));
        }
    }
}
