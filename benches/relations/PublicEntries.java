import pascal.taie.analysis.pta.core.solver.DeclaredParamProvider;
import pascal.taie.analysis.pta.core.solver.EntryPoint;
import pascal.taie.analysis.pta.core.solver.Solver;
import pascal.taie.analysis.pta.plugin.Plugin;
import pascal.taie.language.classes.JClass;

/** Has Tai-e start from every public method of a library, as ducat does. */
public final class PublicEntries implements Plugin {
    private Solver solver;

    @Override
    public void setSolver(Solver solver) {
        this.solver = solver;
    }

    @Override
    public void onStart() {
        solver.getHierarchy().applicationClasses()
                .filter(JClass::isPublic)
                .flatMap(type -> type.getDeclaredMethods().stream())
                .filter(method -> method.isPublic() && !method.isAbstract())
                .toList()
                .forEach(method -> solver.addEntryPoint(
                        new EntryPoint(method, new DeclaredParamProvider(method, solver.getHeapModel()))));
    }
}
