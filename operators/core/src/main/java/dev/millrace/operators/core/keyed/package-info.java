/** What keyed steps are made of: state split over the lanes, rows put in order, and deadlines. */
@NullMarked
package dev.millrace.operators.core.keyed;

import org.jspecify.annotations.NullMarked;
