package depot;

final class Yard {
    static int inspect(Depot.Crate crate) {
        return crate.weight();
    }
}
