package bank;

public privileged aspect Loyalty {
    private int Account.points = 10;
    public int Account.visits;
    static int Account.members = 3;
    int Rated.stars = 1;

    public int Account.reward(int bonus) {
        if (bonus > points) { //? bonus@entry true, bonus@entry false missed, this.points@entry true, this.points@entry false missed, branches 1/2
            points = bonus; //? [a], bonus@entry
        }
        visits++; //? [b], this.visits@entry
        balance += points; //? this.balance@entry, this.points@a, this.points@entry missed
        return points + visits + fee; //? this.points@a, this.points@entry missed, this.visits@b, this.fee@entry
    }

    static int Account.enrol(int count) {
        members += count; //? [c], Account.members@entry, count@entry
        return members; //? Account.members@c
    }

    int Rated.promote(int by) {
        stars += by; //? [d], this.stars@entry, by@entry
        return stars; //? this.stars@d
    }

    public Account.new(int points) { //? points@entry
        this("member" + points);
        this.points = points; //? [e], points@entry
        visits = this.points; //? this.points@e
    }

    int around(): execution(int Account.reward(int)) {
        return proceed();
    }

    public static void main(String[] arguments) {
        Account.main(arguments); //? arguments@entry
        Account account = new Account(4); //? [f]
        System.out.println(account.reward(5) + Account.enrol(1) + account.promote(2)); //? account@f
    }
}

aspect Sessions perthis(execution(* Account.close())) {
    int closed;

    declare soft: java.io.IOException: execution(* Account.close());
    declare warning: call(* Account.nothing()): "no";

    before(): execution(* Account.close()) {
        closed++; //? this.closed@entry
    }
}
