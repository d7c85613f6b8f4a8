// @ts-check

/** The page of a field or of a state machine. In another scope, its place is the source of its class. */
async function startPlain() {
  searchInDropdown();
  keepFolds();
  onAddress(() => {
    const id = location.hash.slice(1);
    tellUnknown(id && !document.getElementById(id) && `This page has no “${id}”.`);
  });
  const { packages, classes } = await loadNames();
  const own = currentScope();
  const asked = byId('place').dataset.class;
  const found = classes.find((it) => asked === qualifiedName(packages[it.package][1], it.name));
  keepPlace((scope) => {
    if (scope === own && document.getElementById('about')) return location.href;
    return found ? sourceAddress(`${found.stem}.html`, scope) + fragment({ class: found.name }) : (frontPages.get(scope) ?? '');
  });
}

startPlain();
