// Starts `ducat lsp`, which does all the work.
const {workspace} = require('vscode');
const {LanguageClient} = require('vscode-languageclient/node');

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const settings = workspace.getConfiguration('ducat');
  const server = {command: settings.get('path', 'ducat'), args: ['lsp', ...settings.get('arguments', [])]};
  // Without their own extensions, Kotlin and Scala are no languages to VS Code.
  const documentSelector = [{scheme: 'file', pattern: '**/*.{java,kt,scala,groovy,aj}'}];
  client = new LanguageClient('ducat', 'ducat', server, {documentSelector});
  await client.start();
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

/** @param {import('vscode').ExtensionContext} context */
exports.activate = async context => {
  context.subscriptions.push(workspace.onDidChangeConfiguration(change => {
    if (change.affectsConfiguration('ducat')) stop().then(start);
  }));
  await start();
};

exports.deactivate = stop;
