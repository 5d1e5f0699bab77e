void main() {
    IO.println("Compact#main()");
}
