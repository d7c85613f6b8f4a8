package bank;

import java.io.Serializable;

/** It has no serialVersionUID, and fields of every visibility. */
@SuppressWarnings("serial")
public class Account implements Serializable {
    static int opened;

    public String owner;
    protected long balance;
    int deposits;
    private boolean isClosed;
    private transient Object attachment;

    public Account() {
        opened++;
    }

    public void deposit(long amount) {
        balance += amount;
        deposits++;
    }

    public void reset() {
        balance = 0;
    }

    public void close() {
        isClosed = true;
    }

    public long balance() {
        return balance;
    }

    public boolean accepts() {
        return !isClosed;
    }

    public Object attach(Object document) {
        keep(document);
        return attachment;
    }

    private void keep(Object document) {
        attachment = document;
    }
}
