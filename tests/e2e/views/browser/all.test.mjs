// All the checks run in one process, and so in one browser.

import './tables.test.mjs';
import './source.test.mjs';
import './layout.test.mjs';
import './addresses.test.mjs';
import './scopes.test.mjs';
import './relations.test.mjs';
