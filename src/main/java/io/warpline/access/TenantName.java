package io.warpline.access;

import java.util.regex.Pattern;

/** What a tenant may be called. Identity providers choose their subjects freely, so a name is only ever used as a value. */
public final class TenantName {
    /** OpenID Connect allows a subject 255 characters. */
    public static final String PATTERN = "\\P{C}{1,255}";

    public static final String RULE = "1 to 255 characters, none of them a control character";

    private static final Pattern VALID = Pattern.compile(PATTERN);

    private TenantName() {}

    static boolean isValid(String name) {
        return VALID.matcher(name).matches();
    }
}
