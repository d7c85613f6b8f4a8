package zoo;

class Fox extends Animal {}
