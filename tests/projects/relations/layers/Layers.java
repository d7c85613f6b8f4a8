/** Two wrappers that look like a cycle, although one only wraps the base and the other only wraps that one. */
class Layers {
    public static void main(String[] arguments) {
        Source source = new Source();
        Unzipped unzipped = new Unzipped(source);
        new Buffered(unzipped);
    }
}

class Source {}

class Unzipped extends Source {
    Source inner;

    Unzipped(Source inner) {
        this.inner = inner;
    }
}

class Buffered extends Source {
    Source inner;

    Buffered(Source inner) {
        this.inner = inner;
    }
}
