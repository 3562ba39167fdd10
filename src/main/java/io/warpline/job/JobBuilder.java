package io.warpline.job;

import io.warpline.ops.Integers;
import io.warpline.ops.Routine;
import io.warpline.pipeline.Pipeline;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Collects the pieces of a job, in whatever order its body has them. */
public final class JobBuilder implements InputSink {
    public static final int MAX_INPUTS = 1024;

    /** With the statuses of a pipeline's steps. */
    public static final int MAX_OUTPUTS = PipelineDefinition.MAX_OUTPUTS + PipelineDefinition.MAX_STEPS;

    private static final int MAX_ARGUMENTS = 64;

    private final LinkedRoutine.Library library;
    private final Map<String, String> arguments;
    private final Map<String, JobInput> inputs = new LinkedHashMap<>();
    private final List<JobInput> listedInputs = new ArrayList<>();
    private final RegionUses regionUses;
    private @Nullable Destination destination;
    private @Nullable LinkedRoutine linked;
    private @Nullable PipelineBuilder steps;
    private @Nullable Map<String, String> keptNames;
    private @Nullable String profile;
    private @Nullable String integers;
    private Set<String> wantedOutputs = Set.of();
    private boolean waitsForKernels;
    private boolean needsData = true;

    /**
     * Begins with what came before the body.
     *
     * @param linked null if the body says what runs
     * @param arguments parameters and options, with keys in lower case
     */
    public JobBuilder(@Nullable LinkedRoutine linked, Map<String, String> arguments, LinkedRoutine.Library library) {
        this(linked, arguments, library, Regions.NONE);
    }

    /** The same for a job that may name shared memory. */
    public JobBuilder(
            @Nullable LinkedRoutine linked,
            Map<String, String> arguments,
            LinkedRoutine.Library library,
            Regions regions) {
        this.regionUses = new RegionUses(regions);
        this.library = library;
        this.linked = linked;
        this.arguments = new HashMap<>(arguments);
    }

    public void operation(String name) {
        if (linked != null) {
            throw Problem.invalid("The job names its operation twice.");
        }
        linked = library.find(name);
    }

    public PipelineBuilder steps() {
        if (steps == null) {
            steps = new PipelineBuilder();
        }
        return steps;
    }

    public void argument(String name, String text) {
        putArgument(arguments, name, text);
    }

    /** Sets one of {@link JobOptions#NAMES} where no parameter can be meant. */
    public void option(String name, String text) {
        if (name.equals(JobOptions.PROFILE.name())) {
            profile = text;
        } else if (name.equals(Integers.OPTION.name())) {
            integers = text;
        } else {
            argument(name, text);
        }
    }

    /** Keeps these outputs, each under the name that it maps to. */
    public void keep(Map<String, String> names) {
        if (keptNames != null) {
            throw Problem.invalid("The option 'store' is given twice.");
        }
        keptNames = names;
    }

    public RegionUses regionUses() {
        return regionUses;
    }

    public void deliverTo(Destination wanted) {
        destination = wanted;
    }

    /** The job is refused unless it has these. */
    public void requireOutputs(Set<String> names) {
        wantedOutputs = names;
    }

    public void waitForKernels() {
        waitsForKernels = true;
    }

    /** Lets inputs have only a type, since the job will be planned and not run. */
    public void planOnly() {
        needsData = false;
    }

    public boolean needsData() {
        return needsData;
    }

    /** Adds a parameter of a job, a step or a saved pipeline. */
    public static void putArgument(Map<String, String> arguments, String name, String text) {
        if (arguments.put(Names.lower(name), text) != null) {
            throw Problem.invalid("The parameter %s is given twice.", Problem.quote(name));
        }
        if (arguments.size() > MAX_ARGUMENTS) {
            throw Problem.invalid("A job may have up to %d parameters.", MAX_ARGUMENTS);
        }
    }

    @Override
    public String inputAt(int position) {
        return requireLinked().routine().inputAt(position);
    }

    @Override
    public <E extends Exception> void input(String name, Description<E> description) throws E {
        if (linked != null) {
            // An unknown name is refused before its tensor is read. Two spellings of one name are found at the end.
            var _ = linked.routine().inputNamed(name);
        }
        if (inputs.containsKey(name)) {
            throw Problem.invalid("The input %s is given twice.", Problem.quote(name));
        }
        requireRoomForInput(inputs.size());
        try {
            inputs.put(name, description.read());
        } catch (Problem problem) {
            throw NamedInput.unreadable(name, problem);
        }
    }

    /** Adds the next of a list of inputs. Their names are found at the end, since the operation may come later. */
    public <E extends Exception> void listedInput(Description<E> description) throws E {
        requireRoomForInput(listedInputs.size());
        try {
            listedInputs.add(description.read());
        } catch (Problem problem) {
            throw NamedInput.unreadable(Integer.toString(listedInputs.size()), problem);
        }
    }

    public static void requireRoomForInput(int count) {
        if (count == MAX_INPUTS) {
            throw Problem.invalid("A job may have up to %d inputs.", MAX_INPUTS);
        }
    }

    public JobRequest finish() {
        nameListedInputs();
        regionUses.requireNoOverlap();
        LinkedRoutine named = steps == null ? requireLinked() : pipelineOf(steps);
        LinkedRoutine known = named.with(applyIntegers(named.routine().taking(inputs.keySet())));
        List<NamedInput> given =
                new ArrayList<>(inputs.size() + known.attachments().size());
        for (JobInput input : known.routine().inOrder(inputs)) {
            given.add(new NamedInput(known.routine().inputs().get(given.size()), null, input));
        }
        given.addAll(known.attachments());
        JobOptions options = takeOptions(known.routine());
        options = waitsForKernels ? options.waitingForKernels() : options;
        options = regionUses.isEmpty() || options.isProfiled() ? options : options.overlappingCopies();
        return new JobRequest(known, arguments, options, given, wantedOutputs, destination);
    }

    private void nameListedInputs() {
        if (steps != null && !listedInputs.isEmpty()) {
            throw Problem.invalid(
                    "A job with steps must name its inputs, so its field 'inputs' must be a JSON object.");
        }
        for (int position = 0; position < listedInputs.size(); position++) {
            JobInput listed = listedInputs.get(position);
            input(inputAt(position), () -> listed);
        }
    }

    /** The planner finds this option among the arguments, unless a pipeline's own parameter has its place there. */
    private Routine applyIntegers(Routine routine) {
        String name = Integers.OPTION.name();
        if (integers == null) {
            return routine;
        }
        if (routine instanceof Pipeline pipeline && pipeline.hasParameter(name)) {
            return Integers.OPTION.from(Map.of(name, integers)) == Integers.NUMPY
                    ? pipeline.withNumpyIntegers()
                    : pipeline;
        }
        argument(name, integers);
        return routine;
    }

    /** Among the arguments, {@code profile} is the routine's if it has such a parameter, and otherwise the option. */
    private JobOptions takeOptions(Routine routine) {
        String name = JobOptions.PROFILE.name();
        if (profile == null && !arguments.containsKey(name)) {
            return JobOptions.from(arguments, keptNames);
        }
        Map<String, String> options = new HashMap<>(arguments);
        (routine.hasParameter(name) ? options : arguments).remove(name);
        if (profile != null) {
            putArgument(options, name, profile);
        }
        return JobOptions.from(options, keptNames);
    }

    /** Its inputs are sorted, so that jobs merge however their documents are ordered. */
    private LinkedRoutine pipelineOf(PipelineBuilder read) {
        if (linked != null) {
            throw Problem.invalid("A job has either 'op', or 'steps' and 'outputs', but this one has both.");
        }
        Map<String, String> used = new TreeMap<>(arguments);
        used.keySet().retainAll(read.usedParameters());
        return read.finish(
                        "this job",
                        "",
                        inputs.keySet().stream()
                                .sorted()
                                .map(name -> new PipelineDefinition.Input(name, null, null))
                                .toList(),
                        used)
                .link(library, LinkedRoutine.UNLABELLED, null);
    }

    private LinkedRoutine requireLinked() {
        if (linked == null) {
            throw Problem.invalid(
                    "The job has no 'op' and no 'steps'. Give one in the document, which in a form is the part 'job'.");
        }
        return linked;
    }
}
