package dev.millrace.operators.files.image;

import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.BatchOutput;
import dev.millrace.engine.graph.RowOutput;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import dev.millrace.engine.io.ParallelDecoding;
import dev.millrace.operators.files.image.Picture.UnusableException;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/**
 * Reads images of one size, or scales them to it. It has no state, so any thread may use it.
 *
 * @param mostPixels the largest image that is decoded
 */
record ImageDecoder(Size size, boolean scales, long mostPixels) implements Format.PieceDecoder {
    private static final long DEFAULT_MOST_PIXELS = 1 << 26;
    private static final long MOST_PIXELS = 1 << 28;

    /** Four channels of 16 bits, and then three bytes. */
    private static final long HEAP_BYTES_PER_PIXEL = 11;

    private static final String SCALE_THEM = "set 'size: [height, width]' to scale them";

    static Format.Decoder of(List<Input> inputs, Options options) throws IOException {
        long mostPixels = options.has("max_pixels") ? options.whole("max_pixels") : DEFAULT_MOST_PIXELS;
        if (mostPixels < 1 || mostPixels > MOST_PIXELS) {
            throw new PipelineException("'max_pixels' must be from 1 to " + MOST_PIXELS + ", not " + mostPixels);
        }
        return new ImageDecoder(
                options.has("size") ? given(options) : common(inputs, mostPixels), options.has("size"), mostPixels);
    }

    private static Size given(Options options) {
        int[] sides = options.names("size").stream()
                .mapToInt(side -> Options.NONE.with("size", side).integer("size"))
                .toArray();
        if (sides.length != 2 || Math.min(sides[0], sides[1]) < 1 || (long) sides[0] * sides[1] > MOST_PIXELS) {
            throw new PipelineException("'size' must be [height, width], such as [224, 224], with at most "
                    + Messages.count(MOST_PIXELS, "pixel"));
        }
        return new Size(sides[0], sides[1]);
    }

    /** An image that will be a bad row has no say. */
    private static Size common(List<Input> inputs, long mostPixels) throws IOException {
        SequencedMap<Size, String> sizes = new LinkedHashMap<>();
        String problem = "";
        for (Input input : inputs) {
            try (InputStream in = input.named(Input::peek);
                    Picture picture =
                            Picture.open(input.named(_ -> in.readNBytes(Picture.MOST_BYTES + 1)), mostPixels)) {
                sizes.putIfAbsent(picture.size(), input.name() + " is " + picture.size());
            } catch (UnusableException unusable) {
                problem = input.name() + ": " + unusable.getMessage() + "; ";
            }
            if (sizes.size() > 1) {
                throw new IOException(
                        "the images differ in size: " + String.join(", but ", sizes.values()) + "; " + SCALE_THEM);
            }
        }
        if (sizes.isEmpty()) {
            throw new IOException(problem + "there is no image to take the size from, so set 'size: [height, width]'");
        }
        return sizes.sequencedKeySet().getFirst();
    }

    @Override
    public Schema schema() {
        return Schema.of("image", Type.of(DType.U8, 3, size.height(), size.width()));
    }

    @Override
    public ParallelDecoding.Piece fetch(Input input, BatchOutput out) throws IOException {
        out.rows().place(input.name() + " image");
        try (InputStream in = input.open(out::flush)) {
            byte[] bytes = in.readNBytes(Picture.MOST_BYTES + 1);
            Picture picture = Picture.open(bytes, mostPixels);
            return new ParallelDecoding.Piece(
                    1, 2L * bytes.length + HEAP_BYTES_PER_PIXEL * picture.size().pixels(), to -> decode(picture, to));
        } catch (UnusableException problem) {
            return new ParallelDecoding.Piece(1, 0, to -> reject(problem, to));
        }
    }

    private void decode(Picture picture, RowOutput out) {
        try (picture) {
            if (!scales && !picture.size().equals(size)) {
                throw new UnusableException(
                        "it is " + picture.size() + ", but the others are " + size + "; " + SCALE_THEM);
            }
            ColumnBuilder column = out.rows().column(0);
            Planes.write(
                    picture.decode(),
                    size,
                    column.data().asSlice(out.rows().rows() * column.type().bytes()));
            out.endRows(1, 1);
        } catch (UnusableException problem) {
            reject(problem, out);
        }
    }

    private static void reject(UnusableException problem, RowOutput out) {
        out.reject(1, String.valueOf(problem.getMessage()), "");
    }
}
