// Package recorded tests the library and the stand-in against answers of real Fluig servers.
//
// The recordings are not ours to publish. `make wire` names their folder in
// FLUIG_RECORDINGS, and the tests that need them are skipped without it.
package recorded
