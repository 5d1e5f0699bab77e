package greet;

import java.util.List;

public class Main {
    public static void main(String[] args) {
        Greeter friendly = new FriendlyGreeter();
        Greeter loud = name -> Names.tidy(name).toUpperCase() + "!";
        Reception reception = new Reception(List.of(friendly, loud));
        reception.welcome(args.length > 0 ? args[0] : " world ");
    }
}
