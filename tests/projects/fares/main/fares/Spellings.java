package fares;

import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** A child pays no night supplement, in five ways that no test shows. */
class Spellings {
    int assigned(int zones, boolean child, boolean night) {
        int perZone = 30; //> [assignedFull]
        if (child) {
            perZone = 0; //> [assignedFree]
        }
        int fare = zones * perZone; //> +0@assignedFree, +30@assignedFull
        if (night) {
            System.out.println(perZone); //> ~0@assignedFree, +30@assignedFull
        }
        return fare;
    }

    int conditional(int zones, boolean child, boolean night) {
        int perZone = child ? 0 : 30; //> [either]
        int fare = zones * perZone; //> +0@either, +30@either
        if (night) {
            System.out.println(perZone); //> ~0@either, +30@either
        }
        return fare;
    }

    int returned(int zones, boolean child, boolean night) {
        int perZone = new Tariff().perZone(child);
        int fare = zones * perZone; //> +0@free, +30@full
        if (night) {
            System.out.println(perZone); //> ~0@free, +30@full
        }
        return fare;
    }

    int passed(int zones, boolean child, boolean night) {
        int perZone = 30; //> [passedFull]
        if (child) {
            perZone = 0; //> [passedFree]
        }
        return Till.total(zones, perZone, night);
    }

    int captured(int zones, Optional<Integer> reduced, boolean night) {
        int perZone = reduced.orElse(30); //> [optional]
        IntUnaryOperator fare = count -> {
            if (night) {
                System.out.println(perZone); //> ~orElse()@optional, +30@optional
            }
            return count * perZone; //> +orElse()@optional, +30@optional
        };
        return fare.applyAsInt(zones);
    }
}
