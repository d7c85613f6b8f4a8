import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.SingularValueDecomposition;

/** Linear algebra: tight loops over arrays. */
final class Matrices implements Callable<Object> {
    private static final int SIZE = 160;

    private final RealMatrix matrix = MatrixUtils.createRealMatrix(SIZE, SIZE);

    Matrices() {
        Random random = new Random(1);
        for (int cell = 0; cell < SIZE * SIZE; cell++) {
            matrix.setEntry(cell / SIZE, cell % SIZE, random.nextGaussian());
        }
    }

    @Override
    public Object call() {
        return new LUDecomposition(matrix).getSolver().getInverse().getNorm()
                + new QRDecomposition(matrix).getQ().getTrace()
                + new SingularValueDecomposition(matrix).getNorm()
                + new EigenDecomposition(matrix.multiply(matrix.transpose())).getRealEigenvalue(0);
    }
}
