package fares;

class Till {
    static int total(int zones, int perZone, boolean night) {
        int fare = zones * perZone; //> +0@passedFree, +30@passedFull
        return night ? fare + perZone : fare; //> ~0@passedFree, +30@passedFull
    }
}
