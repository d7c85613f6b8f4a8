package fares;

public class Turnstile implements Gate {
    @Override
    public void charge(int cents) {
        System.out.println(cents); //> +1@direct, -2@direct, -3@mocked, -4@mocked, +5@proxied, -6@proxied, -7@caught, -8@caught, -9@forwarded, -19@forwarded
    }

    @Override
    public int fee(boolean peak) {
        return peak ? 20 : 10; //> [fee]
    }
}
