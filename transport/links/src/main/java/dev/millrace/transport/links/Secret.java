package dev.millrace.transport.links;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;

/** What the members of a cluster share. Every key comes from it by HKDF-SHA256, for one purpose and one salt. */
public final class Secret {
    static final int KEY_BYTES = 32;

    private static final int SHORTEST = 16;
    private static final int LONGEST = 4096;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] material;

    private Secret(byte[] material) {
        this.material = material;
    }

    /** The bytes must be random: a password could be guessed from captured traffic. */
    public static Secret of(byte[] material) {
        if (material.length < SHORTEST || material.length > LONGEST) {
            throw new PipelineException("a cluster secret has " + SHORTEST + " to " + LONGEST
                    + " bytes; make one with 'openssl rand -base64 32'");
        }
        return new Secret(material.clone());
    }

    /** A file's contents, without the white space around them. */
    public static Secret read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            // Latin-1 keeps every byte.
            return of(new String(in.readNBytes(2 * LONGEST), ISO_8859_1).strip().getBytes(ISO_8859_1));
        } catch (IOException failure) {
            throw new PipelineException("cannot read the cluster secret: " + Messages.reason(failure));
        }
    }

    /** Random bytes that are never given twice. */
    public static byte[] newSalt() {
        byte[] salt = new byte[KEY_BYTES];
        RANDOM.nextBytes(salt);
        return salt;
    }

    /** 32 bytes that only a holder of the secret can compute: a key, or the answer to a challenge. */
    byte[] derive(String purpose, byte[] salt) {
        try {
            return KDF.getInstance("HKDF-SHA256")
                    .deriveData(HKDFParameterSpec.ofExtract()
                            .addIKM(material)
                            .addSalt(salt)
                            .thenExpand(("millrace 1 " + purpose).getBytes(UTF_8), KEY_BYTES));
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException("this JDK cannot derive keys", failure);
        }
    }

    /**
     * Encrypts one message under a key of its own, which adds 48 bytes. It opens any number of times, so put a counter
     * or a challenge in the purpose or the message where a replay would matter.
     */
    public byte[] seal(String purpose, byte[] message) {
        byte[] sealed = Arrays.copyOf(newSalt(), KEY_BYTES + message.length + CipherSeal.TAG_BYTES);
        MemorySegment.copy(message, 0, MemorySegment.ofArray(sealed), JAVA_BYTE, KEY_BYTES, message.length);
        sealOf(purpose, sealed).close(MemorySegment.ofArray(sealed), KEY_BYTES, 0);
        return sealed;
    }

    /** The message, unless it was changed, or sealed under another secret or for another purpose. */
    public Optional<byte[]> open(String purpose, byte[] sealed) {
        return sealed.length < KEY_BYTES + CipherSeal.TAG_BYTES
                ? Optional.empty()
                : Optional.ofNullable(sealOf(purpose, sealed).open(MemorySegment.ofArray(sealed), KEY_BYTES, 0))
                        .map(message -> message.toArray(JAVA_BYTE));
    }

    private Seal sealOf(String purpose, byte[] sealed) {
        return new CipherSeal(this, "message " + purpose, Arrays.copyOf(sealed, KEY_BYTES));
    }

    @Override
    public String toString() {
        return "(secret)";
    }
}
