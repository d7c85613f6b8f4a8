package fares;

/** With class scope, a value keeps its origin through a setter, a record and a getter. */
class Booking {
    record Ticket(String seat) {}

    private String seat;
    int deck;

    void setSeat(String seat) {
        this.seat = seat;
    }

    String getSeat() {
        return seat;
    }

    static void book(Booking booking, boolean window) {
        booking.setSeat(window ? "A" : "C"); //> [seat]
    }

    static void print(Booking booking) {
        Ticket ticket = new Ticket(booking.getSeat());
        System.out.println(ticket.seat()); //> +"A"@seat, -"C"@seat
    }

    void board(boolean upper) {
        deck = upper ? 2 : 1; //> [deck]
    }

    /** The test writes the field itself, and by reflection, with the very number that it has. */
    void announce() {
        System.out.println(deck); //> -2@deck, -1@deck
    }
}
