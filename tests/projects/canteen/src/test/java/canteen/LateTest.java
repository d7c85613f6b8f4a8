package canteen;

class LateTest extends Shift {}
