// Package mutants breaks the planner and the compiler on purpose, and demands that the random simulation notices.
// That takes SLUICE_CHAOS=all; otherwise it only checks that each sabotage still fits the source.
package mutants
