// What the probes share.
function L() {
  var list = new java.util.ArrayList();
  for (var i = 0; i < arguments.length; i++) list.add(arguments[i]);
  return list;
}
function S(text) { return new java.lang.String(text); }
function I(number) { return new java.lang.Integer(number); }
function X() { return new XML('<rows><row id="1"><name> Ana </name><age>28</age></row><row id="2"><name>Rui</name><age>41</age></row></rows>'); }
function DOM(text) {
  var source = new org.xml.sax.InputSource();
  source.setCharacterStream(new java.io.StringReader(text));
  return javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(source);
}
function outcome(probe) {
  try {
    return String(probe()).replace(/\n/g, "\\n");
  } catch (e) {
    return "throws " + (e.javaException ? e.javaException.getClass().getName() : e.name);
  }
}
