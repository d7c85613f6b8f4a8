package canteen;

class BowlTest extends Portions {}
