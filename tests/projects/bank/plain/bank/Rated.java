package bank;

interface Rated {
    default int rate(int years) {
        return years > 2 ? years : 0;
    }
}
