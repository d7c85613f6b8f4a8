//! Dependency injection, as Spring, Jakarta EE, Guice, Quarkus and Micronaut have it.

use ducat_classfile::{ClassFile, ClassName, Constant, Member, access};

use super::Annotations;

const INJECTS: [&str; 8] = [
    "Autowired",
    "Inject",
    "EJB",
    "PersistenceContext",
    "PersistenceUnit",
    "RestClient",
    "GrpcClient",
    "JacksonInject",
];
/// Other libraries have annotations of these names too.
const INJECTS_IN_CONTAINER: [&str; 3] = ["Resource", "Context", "Channel"];
const CONTAINERS: [&str; 8] = [
    "org/springframework/",
    "javax/",
    "jakarta/",
    "io/quarkus/",
    "io/micronaut/",
    "org/eclipse/microprofile/",
    "com/google/inject/",
    "dagger/",
];

const MARKS_BEAN: [&str; 21] = [
    "ApplicationScoped",
    "AutoConfiguration",
    "Bean",
    "Component",
    "Configuration",
    "ConfigurationProperties",
    "Controller",
    "ControllerAdvice",
    "Dependent",
    "Factory",
    "Named",
    "Path",
    "Prototype",
    "Repository",
    "RequestScoped",
    "RestController",
    "RestControllerAdvice",
    "Service",
    "Singleton",
    "SpringBootApplication",
    "Stateless",
];

const MARKS_CALLBACK: [&str; 3] = ["Bean", "Produces", "Provides"];

/// Whether a container passes other beans to this field, constructor or method.
pub fn is_injected<'a>(file: &ClassFile<'a>, member: &Member<'a>) -> bool {
    let annotations = Annotations::among(&member.attributes, file);
    annotations.has(&INJECTS) || annotations.in_packages(&CONTAINERS).has(&INJECTS_IN_CONTAINER)
}

/// Whether a container makes objects of this class. A project's own annotation counts if it has such a mark itself.
pub fn is_bean<'a>(
    file: &ClassFile<'a>,
    find_class: impl Fn(&ClassName) -> Option<&'a ClassFile<'a>>,
) -> bool {
    let is_marked = |file: &ClassFile<'a>| Annotations::among(&file.attributes, file).has(&MARKS_BEAN);
    let annotations = file.annotations(&file.attributes).into_iter().filter_map(ClassName::from_descriptor);
    is_marked(file)
        || annotations.filter_map(find_class).any(is_marked)
        || file.fields.iter().chain(&file.methods).any(|member| is_injected(file, member))
}

/// Whether a container may call this method of a bean, however private it is: to inject, to get a bean, to handle a
/// request or an event, or as the bean starts and ends.
pub fn is_called_by_container<'a>(file: &ClassFile<'a>, method: &Member<'a>) -> bool {
    let annotations = Annotations::among(&method.attributes, file);
    is_injected(file, method)
        || annotations.has(&MARKS_CALLBACK)
        || !annotations.in_packages(&CONTAINERS).is_empty()
        || (method.attribute("RuntimeVisibleParameterAnnotations").is_some() && !method.is(access::PRIVATE))
}

/// Whether a framework implements the interfaces that extend this one, as Spring Data does.
pub fn is_repository_api(interface: &ClassName) -> bool {
    let packages = ["org/springframework/data/", "io/micronaut/data/", "jakarta/data/"];
    interface.ends_with(b"Repository")
        && packages.iter().any(|package| interface.starts_with(package.as_bytes()))
}

/// Whether a framework implements an interface. `extends_api` tells if a supertype [is its own](is_repository_api).
pub fn is_implemented_by_container(interface: &ClassFile, extends_api: bool) -> bool {
    let annotations = Annotations::among(&interface.attributes, interface);
    let marks = ["FeignClient", "JdbcRepository", "RegisterRestClient", "Repository", "RepositoryDefinition"];
    (extends_api || annotations.has(&marks)) && !annotations.has(&["NoRepositoryBean"])
}

/// Whether a class with `main` or with tests names what starts a container.
pub fn starts_container(file: &ClassFile) -> bool {
    const STARTERS: [&str; 9] = [
        "org/springframework/boot/",
        "org/springframework/context/",
        "org/springframework/test/context/",
        "io/quarkus/",
        "io/micronaut/",
        "com/google/inject/Guice",
        "jakarta/enterprise/inject/se/",
        "javax/enterprise/inject/se/",
        "org/jboss/weld/",
    ];
    file.pool.iter().any(|(_, constant)| {
        let Constant::Utf8(text) = constant else { return false };
        let name = text.strip_prefix(b"L").unwrap_or(text);
        STARTERS.iter().any(|starter| name.starts_with(starter.as_bytes()))
    })
}
