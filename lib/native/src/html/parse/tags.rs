//! The names of elements and attributes that the reader knows.

macro_rules! names {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident = $($name:literal)|+,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $kind { $($variant,)* Other }

        impl $kind {
            pub const COUNT: usize = Self::Other as usize;

            pub fn named(name: &[u8]) -> Self {
                match name { $($($name)|+ => Self::$variant,)* _ => Self::Other }
            }
        }
    };
}

names! {
    /// The order matters: the methods below name ranges of it. The trained weights depend on it too.
    Tag {
        // Blocks.
        Body = b"body", Div = b"div", P = b"p", Address = b"address", Article = b"article", Aside = b"aside",
        Blockquote = b"blockquote", Center = b"center", Details = b"details", Dialog = b"dialog", Dl = b"dl",
        Dd = b"dd", Dt = b"dt", Fieldset = b"fieldset", Figcaption = b"figcaption", Figure = b"figure",
        Footer = b"footer", Form = b"form", H1 = b"h1", H2 = b"h2", H3 = b"h3", H4 = b"h4", H5 = b"h5", H6 = b"h6",
        Header = b"header", Hgroup = b"hgroup", Legend = b"legend", Li = b"li", Main = b"main",
        Nav = b"nav" | b"search" | b"amp-sidebar", Noscript = b"noscript", Noframes = b"noframes", Ol = b"ol",
        Ul = b"ul" | b"menu" | b"dir", Pre = b"pre" | b"listing", Section = b"section", Summary = b"summary",
        Table = b"table", Caption = b"caption", RowGroup = b"tbody" | b"thead" | b"tfoot", Tr = b"tr", Td = b"td",
        Th = b"th",
        // Formatting elements, which browsers keep open across blocks.
        A = b"a", B = b"b", Big = b"big", Code = b"code", Em = b"em", Font = b"font", I = b"i", Nobr = b"nobr",
        S = b"s", Small = b"small", Strike = b"strike", Strong = b"strong", Tt = b"tt", U = b"u",
        // Other inline elements.
        Span = b"span", Sub = b"sub", Sup = b"sup", Abbr = b"abbr", Time = b"time", Label = b"label",
        Button = b"button", Math = b"math", Object = b"object" | b"applet",
        // Elements whose content is not text.
        Template = b"template", Svg = b"svg", Select = b"select" | b"datalist", Ruby = b"rt" | b"rp",
        Media = b"audio" | b"video" | b"canvas", Annotation = b"annotation" | b"annotation-xml",
        // Elements whose content is not markup.
        Script = b"script", Style = b"style", Title = b"title", Textarea = b"textarea", Iframe = b"iframe",
        Noembed = b"noembed", Xmp = b"xmp", Plaintext = b"plaintext",
        // Elements without content.
        Area = b"area", Base = b"base", Br = b"br", Frame = b"frame", Hr = b"hr", Img = b"img" | b"image",
        Input = b"input", Link = b"link", Meta = b"meta", Html = b"html",
        Ignored = b"head" | b"frameset" | b"col" | b"colgroup" | b"embed" | b"param" | b"source" | b"track" | b"wbr"
            | b"basefont" | b"bgsound" | b"keygen" | b"option" | b"optgroup",
    }
}

impl Tag {
    pub fn is_block(self) -> bool {
        self <= Self::Th
    }

    pub fn is_table_part(self) -> bool {
        (Self::Caption..=Self::Th).contains(&self)
    }

    pub fn is_cell(self) -> bool {
        matches!(self, Self::Td | Self::Th)
    }

    pub fn is_formatting(self) -> bool {
        (Self::A..=Self::U).contains(&self)
    }

    pub fn hides_content(self) -> bool {
        (Self::Template..=Self::Annotation).contains(&self)
    }

    pub fn is_raw_text(self) -> bool {
        (Self::Script..=Self::Plaintext).contains(&self)
    }

    pub fn is_void(self) -> bool {
        (Self::Area..=Self::Ignored).contains(&self)
    }

    /// An end tag within such an element closes nothing outside it.
    pub fn bounds_scope(self) -> bool {
        matches!(self, Self::Table | Self::Caption | Self::Td | Self::Th | Self::Object | Self::Template)
    }

    /// From 1 to 6, or 0 for what is no heading.
    pub fn heading_level(self) -> u8 {
        if (Self::H1..=Self::H6).contains(&self) { self as u8 - Self::H1 as u8 + 1 } else { 0 }
    }
}

names! {
    Attribute {
        Class = b"class", Id = b"id", Role = b"role", Itemprop = b"itemprop", Itemtype = b"itemtype",
        TestId = b"data-testid" | b"data-component", Href = b"href", Src = b"src",
        LazySrc = b"data-src" | b"data-lazy-src" | b"data-original", Alt = b"alt", Title = b"title",
        AriaLabel = b"aria-label", Rel = b"rel", Name = b"name", Property = b"property", HttpEquiv = b"http-equiv",
        Content = b"content", Datetime = b"datetime", Pubdate = b"pubdate", Type = b"type", Lang = b"lang",
        XmlLang = b"xml:lang", Xmlns = b"xmlns", Hidden = b"hidden", Style = b"style", AriaHidden = b"aria-hidden",
        AriaModal = b"aria-modal", AriaExpanded = b"aria-expanded" | b"data-toggle" | b"data-bs-toggle", AriaControls = b"aria-controls",
        Colspan = b"colspan", ShadowRoot = b"shadowrootmode" | b"shadowroot",
    }
}
