import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.namedOneOf;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import kotlinx.kover.features.jvm.KoverFeatures;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.SuperMethodCall;
import org.eclipse.persistence.tools.weaving.jpa.StaticWeaveProcessor;
import org.hibernate.bytecode.enhance.spi.DefaultEnhancementContext;
import org.hibernate.bytecode.enhance.spi.Enhancer;
import org.hibernate.bytecode.internal.bytebuddy.BytecodeProviderImpl;

/** Writes shop.Stock as several tools rewrite it, each form into a folder of its own under target. */
public final class Forms {
    private static final String UNIT = "<persistence xmlns='https://jakarta.ee/xml/ns/persistence' version='3.0'>"
        + "<persistence-unit name='shop'><class>shop.Stock</class></persistence-unit></persistence>";

    private Forms() {}

    /** As tracing and mocking agents do, it adds a way out before the method, and code after each of its ends. */
    static final class Traced {
        private Traced() {}

        @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class, suppress = Throwable.class)
        static boolean enter(@Advice.This Object self) {
            return self.hashCode() != 0 && Boolean.getBoolean("skip");
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void exit(@Advice.Thrown Throwable thrown) {
            if (thrown != null) {
                System.err.println("failed");
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Class<?> stock = Class.forName("shop.Stock");
        ByteBuddy buddy = new ByteBuddy();
        save("advised", buddy.redefine(stock).visit(Advice.to(Traced.class).on(namedOneOf("take", "fill"))));
        save("moved", buddy.rebase(stock).method(namedOneOf("take", "fill")).intercept(SuperMethodCall.INSTANCE));
        save("replaced", buddy.redefine(stock).method(named("take")).intercept(FixedValue.value(2)));

        Enhancer enhancer = new BytecodeProviderImpl().getEnhancer(new DefaultEnhancementContext());
        byte[] compiled = Files.readAllBytes(Paths.get("target/classes/shop/Stock.class"));
        write("target/hibernate/shop/Stock.class", enhancer.enhance(stock.getName(), compiled));

        byte[] probed = KoverFeatures.INSTANCE.createOfflineInstrumenter().instrument(new ByteArrayInputStream(compiled), "Stock");
        write("target/kover/shop/Stock.class", probed);

        write("unit/shop/Stock.class", compiled);
        write("unit/META-INF/persistence.xml", UNIT.getBytes(StandardCharsets.UTF_8));
        new StaticWeaveProcessor("unit", "target/eclipselink").performWeaving();
    }

    private static void write(String file, byte[] bytes) throws IOException {
        Path path = Paths.get(file);
        Files.createDirectories(path.getParent());
        Files.write(path, bytes);
    }

    private static void save(String form, DynamicType.Builder<?> changed) throws Exception {
        changed.make().saveIn(new File("target", form));
    }
}
