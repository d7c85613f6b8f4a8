package canteen;

class EarlyTest extends Shift {}
