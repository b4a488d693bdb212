/** A device type as a third party would add it, on the public interfaces alone. */
package dev.millrace.lanes.tracing;
