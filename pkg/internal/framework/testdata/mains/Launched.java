// Each method prints its own name, so the launcher says which one it chose.
public class Launched {
    public static void main(String... args) { IO.println("Launched#main(java.lang.String[])"); }
}

class Instance { void main() { IO.println("Instance#main()"); } }

class Both {
    static void main() { IO.println("Both#main()"); }
    protected void main(String[] args) { IO.println("Both#main(java.lang.String[])"); }
}

abstract class Parent { void main() { IO.println("Parent#main()"); } }

class Child extends Parent {}

interface Tool { static void main(String[] args) { IO.println("Tool#main(java.lang.String[])"); } }

// Near misses.
class Hidden { private static void main(String[] args) {} }

class Returns { public static int main(String[] args) { return 0; } }

class Takes { public static void main(String arg) {} }

class NeedsArgument { NeedsArgument(int n) {} void main() {} }
