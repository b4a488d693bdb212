package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.SecureClassLoader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles one Java file in memory, and loads its classes. They name the file as their source, so errors can quote it. */
final class SourceLoader extends SecureClassLoader {
    private final Map<String, ByteArrayOutputStream> compiled = new LinkedHashMap<>();
    private final CodeSource source;

    private SourceLoader(Path file) throws IOException {
        super(SourceLoader.class.getClassLoader());
        source = new CodeSource(file.toUri().toURL(), new CodeSigner[0]);
    }

    /** The file's top-level classes. */
    static List<Class<?>> load(Path file) {
        try {
            SourceLoader loader = new SourceLoader(file);
            loader.compile(file);
            Thread.currentThread().setContextClassLoader(loader);
            List<Class<?>> classes = new ArrayList<>();
            for (String name : loader.compiled.keySet()) {
                classes.add(loader.loadClass(name));
            }
            return classes.stream()
                    .filter(type -> type.getEnclosingClass() == null)
                    .toList();
        } catch (CharacterCodingException problem) {
            throw new PipelineException(file + " must be saved as UTF-8", problem);
        } catch (IOException | ClassNotFoundException problem) {
            throw new PipelineException("cannot read the pipeline: " + Messages.reason(problem), problem);
        }
    }

    private void compile(Path file) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        String text = Files.readString(file);
        JavaFileObject unit = new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }

            @Override
            public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
                return !simpleName.endsWith("-info");
            }
        };
        StringWriter errors = new StringWriter();
        try (JavaFileManager files = new InMemory(compiler.getStandardFileManager(null, null, UTF_8))) {
            if (!compiler.getTask(errors, files, null, List.of("-proc:none", "-nowarn"), null, List.of(unit))
                    .call()) {
                throw new PipelineException(
                        file + " does not compile:\n" + errors.toString().strip());
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        ByteArrayOutputStream code = compiled.get(name);
        if (code == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, code.toByteArray(), 0, code.size(), source);
    }

    private final class InMemory extends ForwardingJavaFileManager<JavaFileManager> {
        InMemory(JavaFileManager files) {
            super(files);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                JavaFileManager.Location where, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/" + compiled.size()), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return compiled.computeIfAbsent(name, _ -> new ByteArrayOutputStream());
                }
            };
        }
    }
}
