package fares;

class Tariff {
    int perZone(boolean child) {
        if (child) {
            return 0; //> [free]
        }
        return 30; //> [full]
    }
}
