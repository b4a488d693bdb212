package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.service.web.Json;
import org.junit.jupiter.api.Test;

class ListingTest {
    @Test
    void tellsInOrderWhatWasRemarkedBeforeAndAfterTheStart() {
        String pipeline = """
                {"name": "p", "state": "running", "events": [
                  {"kind": "note", "message": "of the earlier run"},
                  {"kind": "change", "message": "stopping"},
                  {"kind": "note", "message": "first"},
                  {"kind": "note", "message": "second"},
                  {"kind": "change", "message": "running"},
                  {"kind": "note", "message": "third"}]}
                """;
        assertThat(Listing.brief(Json.MAPPER.readTree(pipeline)))
                .isEqualTo("p is running\nnote: first\nnote: second\nnote: third");
    }
}
