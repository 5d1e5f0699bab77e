package units.app;

public class Main {
    public static void main(String[] args) {
        System.out.println(new Converter().convert(String.join(" ", args)));
    }
}
