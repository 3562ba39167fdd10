package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Indices;

/** What every part of the writer of one kernel works with. */
public record Context(Mapping mapping, Code code, Indices indices, Team team, SharedMemory shared) {
    public static Context of(Mapping mapping, SharedMemory.Use use) {
        Code code = new Code();
        Indices indices = new Indices(code);
        Team team = new Team(mapping, code, indices);
        return new Context(mapping, code, indices, team, new SharedMemory(mapping, use, code, indices, team));
    }
}
