package bank;

public privileged aspect Loyalty {
    private int Account.points = 10;
    public int Account.visits;
    static int Account.members = 3;
    int Rated.stars = 1;

    public int Account.reward(int bonus) {
        if (bonus > points) {
            points = bonus;
        }
        visits++;
        balance += points;
        return points + visits + fee;
    }

    static int Account.enrol(int count) {
        members += count;
        return members;
    }

    int Rated.promote(int by) {
        stars += by;
        return stars;
    }

    public Account.new(int points) {
        this("member" + points);
        this.points = points;
        visits = this.points;
    }

    int around(): execution(int Account.reward(int)) {
        return proceed();
    }

    public static void main(String[] arguments) {
        Account account = new Account(4);
        System.out.println(account.reward(5) + Account.enrol(1) + account.promote(2));
    }
}

aspect Sessions perthis(execution(* Account.close())) {
    int closed;

    declare soft: java.io.IOException: execution(* Account.close());
    declare warning: call(* Account.nothing()): "no";

    before(): execution(* Account.close()) {
        closed++;
    }
}
