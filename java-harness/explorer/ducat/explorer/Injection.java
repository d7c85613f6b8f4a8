package ducat.explorer;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The fields that a framework such as Spring fills. */
final class Injection {
    private static final List<String> ANNOTATIONS = Arrays.asList("Autowired", "Inject", "Resource", "PersistenceContext", "Value", "EJB");

    private static final ClassValue<Field[]> FIELDS = new ClassValue<Field[]>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            Stream<Class<?>> owners = Members.lineage(type).stream().filter(it -> !Members.isJdk(it));
            Field[] fields = owners.flatMap(it -> Arrays.stream(it.getDeclaredFields())).filter(Injection::isInjected).toArray(Field[]::new);
            Field.setAccessible(fields, true);
            return fields;
        }
    };

    private Injection() {}

    /** Also those that it inherits. */
    static Stream<Field> fieldsOf(Class<?> type) {
        return Arrays.stream(FIELDS.get(type));
    }

    private static boolean isInjected(Field field) {
        return !Modifier.isStatic(field.getModifiers()) && !Modifier.isFinal(field.getModifiers())
            && Arrays.stream(field.getAnnotations()).anyMatch(it -> ANNOTATIONS.contains(it.annotationType().getSimpleName()));
    }

    /** Whether one of an object's is still null. */
    static boolean isIncomplete(Object object) {
        try {
            for (Field field : object == null ? new Field[0] : FIELDS.get(object.getClass())) {
                if (field.get(object) == null) {
                    return true;
                }
            }
            return false;
        } catch (IllegalAccessException | LinkageError unreadable) {
            return false;
        }
    }
}
