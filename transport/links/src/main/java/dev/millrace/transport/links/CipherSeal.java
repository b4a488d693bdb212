package dev.millrace.transport.links;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * AES-256-GCM with the sequence number as the nonce, so a salt must serve only one direction of one connection. The
 * JDK's cipher works on arrays, so each frame passes through two that are kept.
 */
final class CipherSeal implements Seal {
    static final int TAG_BYTES = 16;

    /** A key seals at most 64 GiB, well within what is advised for GCM. */
    static final long FRAMES_PER_KEY = 1 << 20;

    private static final int NONCE_BYTES = 12;

    private static final long WORTH_REHEARSING_BYTES = 256 << 10;
    private static final int REHEARSALS = 10_000;
    private static final AtomicBoolean REHEARSED = new AtomicBoolean();

    private final Secret secret;
    private final String purpose;
    private final byte[] salt;
    private final Cipher cipher;
    private SecretKeySpec key;
    private long generation;
    private long passedBytes;
    private byte[] input = {};
    private byte[] output = {};

    CipherSeal(Secret secret, String purpose, byte[] salt) {
        this.secret = secret;
        this.purpose = purpose;
        this.salt = salt;
        key = deriveKey();
        try {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException("this JDK has no AES-GCM", failure);
        }
    }

    @Override
    public int trailerBytes() {
        return TAG_BYTES;
    }

    @Override
    public void close(MemorySegment frame, int headerBytes, long sequence) {
        MemorySegment plain = frame.asSlice(0, frame.byteSize() - TAG_BYTES);
        frame.asSlice(headerBytes).copyFrom(requireNonNull(apply(Cipher.ENCRYPT_MODE, plain, headerBytes, sequence)));
    }

    @Override
    public @Nullable MemorySegment open(MemorySegment frame, int headerBytes, long sequence) {
        return apply(Cipher.DECRYPT_MODE, frame, headerBytes, sequence);
    }

    private @Nullable MemorySegment apply(int mode, MemorySegment frame, int headerBytes, long sequence) {
        int length = Math.toIntExact(frame.byteSize());
        if (input.length < length) {
            input = new byte[length];
            output = new byte[length + TAG_BYTES];
        }
        passedBytes += length;
        if (passedBytes > WORTH_REHEARSING_BYTES && !REHEARSED.getAndSet(true)) {
            Crew.runElsewhere(CipherSeal::rehearse);
        }
        if (generation != sequence / FRAMES_PER_KEY) {
            generation = sequence / FRAMES_PER_KEY;
            key = deriveKey();
        }
        MemorySegment.copy(frame, JAVA_BYTE, 0, input, 0, length);
        byte[] nonce = ByteBuffer.allocate(NONCE_BYTES).putLong(sequence).array();
        try {
            cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
            cipher.updateAAD(input, 0, headerBytes);
            return MemorySegment.ofArray(output)
                    .asSlice(0, cipher.doFinal(input, headerBytes, length - headerBytes, output, 0));
        } catch (AEADBadTagException _) {
            return null;
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException("AES-GCM failed", failure);
        }
    }

    /**
     * The JDK uses the processor's AES instructions only once the optimising compiler has been at work, which takes
     * thousands of calls. Tiny frames get there far sooner than large ones would.
     */
    private static void rehearse() {
        Secret any = Secret.of(Secret.newSalt());
        byte[] salt = Secret.newSalt();
        Seal sender = new CipherSeal(any, "rehearsal", salt);
        Seal receiver = new CipherSeal(any, "rehearsal", salt);
        MemorySegment frame = MemorySegment.ofArray(new byte[6 * TAG_BYTES]);
        for (int sequence = 0; sequence < REHEARSALS; sequence++) {
            sender.close(frame, 2 * TAG_BYTES, sequence);
            requireNonNull(receiver.open(frame, 2 * TAG_BYTES, sequence));
        }
    }

    private SecretKeySpec deriveKey() {
        return new SecretKeySpec(secret.derive("key " + generation + " " + purpose, salt), "AES");
    }
}
