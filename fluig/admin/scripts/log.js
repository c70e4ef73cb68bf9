// Reads a range of bytes of the server's log. A file is opened only if the server's own listing has it.
function run(input) {
  var folder = java.lang.System.getProperty("jboss.server.log.dir");
  if (folder == null) throw "the server does not say where its log is";
  var names = new java.io.File(folder).list();
  if (names == null) throw "the folder of the log cannot be listed";
  var answer = { folder: String(folder), host: hostName(), zoneMinutes: -new Date().getTimezoneOffset(), files: [] };
  for (var i = 0; i < names.length; i++) {
    var name = String(names[i]);
    if (!/^server\.log(\.[0-9][0-9-]*)*$/.test(name)) continue;
    answer.files.push(name);
    if (name === input.file) readRange(new java.io.File(folder, name), input, answer);
  }
  return answer;
}

// Without a start, it reads the end. The first bytes tell one file from another after a rotation.
function readRange(path, input, answer) {
  var file = new java.io.RandomAccessFile(path, "r");
  try {
    answer.found = true;
    answer.size = Number(file.length());
    answer.from = input.from < 0 ? Math.max(answer.size - input.length, 0) : Math.min(input.from, answer.size);
    answer.head = readBytes(file, 0, Math.min(128, answer.size));
    answer.data = readBytes(file, answer.from, Math.min(input.length, answer.size - answer.from));
  } finally {
    file.close();
  }
}

function readBytes(file, from, length) {
  var bytes = java.lang.reflect.Array.newInstance(java.lang.Byte.TYPE, length);
  file.seek(from);
  file.readFully(bytes);
  return String(java.util.Base64.getEncoder().encodeToString(bytes));
}

function hostName() {
  return String(java.lang.System.getProperty("jboss.node.name") || java.lang.System.getProperty("jboss.host.name") || "");
}
