/** One setter, called on two objects with arguments of two classes. */
class Setter {
    public static void main(String[] arguments) {
        Frame first = new Frame();
        first.hang(new Picture());
        Frame second = new Frame();
        second.hang(new Photo());
        Picture shown = second.picture;
        shown.look();
    }
}

class Frame {
    Picture picture;

    void hang(Picture picture) {
        this.picture = picture;
    }
}

class Picture {
    void look() {}
}

class Photo extends Picture {}
