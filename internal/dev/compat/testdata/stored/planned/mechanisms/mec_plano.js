function resolve(process, colleague) { return new java.util.ArrayList(); }
