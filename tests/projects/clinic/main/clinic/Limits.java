package clinic;

@interface ConfigurationProperties {}

@interface Value {}

@ConfigurationProperties
class Limits {
    private int beds;

    public void setBeds(int beds) {
        this.beds = beds;
    }

    public int beds() {
        return beds; //? -setBeds
    }

    static class Night {
        private int nurses;
        @Value private String phone;

        public void setNurses(int nurses) {
            this.nurses = nurses;
        }

        public String describe() {
            return phone //? -configuration
                    + nurses; //? -setNurses
        }
    }
}
